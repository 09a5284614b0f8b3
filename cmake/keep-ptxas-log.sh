#!/bin/sh
# keep-ptxas-log.sh NVCC ARGUMENT...: compiles, and keeps ptxas's report in OBJECT.ptxas.
# Warnings and errors still go to standard error.
previous=
for word; do
  [ "$previous" = -o ] && log=$word.ptxas
  previous=$word
done
"$@" --resource-usage 2>"${log:?no -o among the arguments}"
status=$?
grep -Ev '^ptxas info|^ +[0-9]+ bytes stack frame' "$log" >&2
exit $status
