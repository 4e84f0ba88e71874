# shellcheck shell=sh
printf '# a note\n1:2:3\n4:*:5-9\n' >seeds/plain
printf 'A title\r\nevent;run;lumi;why\r\n3;1;2;"a; b"\r\n' >seeds/table
