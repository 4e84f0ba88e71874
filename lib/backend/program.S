/* Embeds one kernel file's GPU code as the Program of lib/backend/kernel.h. */
    .section .rodata
opencl_source:
    .incbin OPENCL_SOURCE
    .byte 0
#ifdef CUDA_BINARY
    .balign 64
cuda_binary:
    .incbin CUDA_BINARY
#else
#define cuda_binary 0
#endif
#ifdef HIP_BINARY
    .balign 4096 /* the bundle's code objects lie on page boundaries */
hip_binary:
    .incbin HIP_BINARY
#else
#define hip_binary 0
#endif

    .section .data.rel.ro, "aw"
    .balign 8
    .globl PROGRAM
PROGRAM:
    .quad opencl_source, cuda_binary, hip_binary

    .section .note.GNU-stack, "", %progbits
