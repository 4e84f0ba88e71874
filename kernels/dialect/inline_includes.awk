# Prints a kernel file with the project's headers in place, as one source for OpenCL's compiler.
function expand(path,    line, parts) {
    if (path in seen)
        return
    seen[path] = 1
    while ((getline line < path) > 0) {
        if (line ~ /^#include "kernels\//) {
            split(line, parts, "\"")
            expand(parts[2])
        } else if (line !~ /^#(include|pragma once)/) {
            print line
        }
    }
}

BEGIN { expand(ARGV[1]) }
