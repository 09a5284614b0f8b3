#!/usr/bin/env bash
# symbols.sh LIBRARY fails unless it exports just what symbols.txt lists and myelin.h declares.
set -euo pipefail
export LC_ALL=C
here=$(dirname "${BASH_SOURCE[0]}")

listed=$(sort "$here/symbols.txt")
exported=$(nm --dynamic --defined-only "$1" | awk '{ print $3 }' | sort)
declared=$(grep -oE '\bmyelin_[a-z0-9_]+\(' "$here/../../include/myelin/myelin.h" | tr -d '(' | sort)
status=0

# lacks MESSAGE NAMES OTHERS fails for the names that are not among the others.
lacks() {
  local names
  names=$(comm -23 <(echo "$2") <(echo "$3"))
  if [[ -n $names ]]; then
    printf '%s:\n%s\n' "$1" "$names"
    status=1
  fi
}

lacks "gone from the library, which breaks programs that link them" "$listed" "$exported"
lacks "gone from myelin.h" "$listed" "$declared"
lacks "exported, but not in symbols.txt" "$exported" "$listed"
lacks "declared, but not exported" "$declared" "$exported"
echo "$(wc -l <<<"$listed") symbols are listed"
exit "$status"
