#pragma once
#if defined(__OPENCL_VERSION__) || defined(__CUDACC__) || !defined(TUNING)
#define TUNE(name, value) (value)
#define DUMP(file, live, ...)
#else
#include <stdio.h>
#include <stdlib.h>
#define TUNE(name, value) ({ static float v_; static int s_; if (!s_) { const char *e_ = getenv("T_" #name); v_ = e_ ? atof(e_) : (value); s_ = 1; } v_; })
#define DUMP(file, live, ...) do { static FILE *f_; static int s_; if (!s_) { s_ = 1; if (getenv("DUMP")) f_ = fopen("/tmp/" file, "wb"); } if (f_) { Floats a_[] = {__VA_ARGS__}; for (int l_ = 0; l_ < WIDTH; l_++) if (((int*)&live)[l_]) for (unsigned k_ = 0; k_ < sizeof a_ / sizeof *a_; k_++) fwrite((float*)&a_[k_] + l_, 4, 1, f_); } } while (0)
#endif
