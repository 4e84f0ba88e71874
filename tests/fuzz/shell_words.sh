# shellcheck shell=sh
printf '%s\n' "unpack -c \"a b\" {} 2>log | awk '{}' \\{} # it's" 'cat <{}' >seeds/pipeline
