# shellcheck shell=bash disable=SC2154  # common.sh sets the variables.
# Finds and installs the packages of packages.txt.

# missing_packages GROUP... prints "need names" for each package that is not there.
missing_packages() {
  local group need names command name installed=""
  if have dpkg-query; then
    # shellcheck disable=SC2016  # The fields are dpkg's.
    installed=$(dpkg-query --show --showformat='<${Package} ${db:Status-Status}>')
  fi
  while read -r group need names command; do
    [[ " $* " == *" $group "* && -n $group ]] || continue
    if [[ -n $command ]] && have "$command"; then continue; fi
    for name in ${names//|/ }; do
      if [[ $installed == *"<$name installed>"* ]]; then continue 2; fi
    done
    # Without dpkg, only CMake can tell whether a library is there.
    if [[ -z $command ]] && ! have dpkg-query; then need=unknown; fi
    echo "$need $names"
  done <"$root/scripts/packages.txt"
}

apt_knows() { [[ $(LC_ALL=C apt-cache policy "$1" 2>/dev/null) == *"Candidate: "[0-9]* ]]; }

# package_names [known] reads what missing_packages printed, and prints one name for each line.
# With "known" it leaves out the optional packages that this release does not have.
package_names() {
  local need names name chosen=()
  while read -r need names; do
    for name in ${names//|/ }; do
      if apt_knows "$name"; then
        chosen+=("$name")
        continue 2
      fi
    done
    if [[ $need == required || ${1:-} != known ]]; then chosen+=("${names##*|}"); fi
  done
  echo "${chosen[*]}"
}

has_terminal() { [[ -t 2 ]] && { true </dev/tty; } 2>/dev/null; }

# Prints why apt may not be used, or nothing if it may.
install_obstacle() {
  if ! installs_allowed; then
    echo "MYELIN_NO_INSTALL is set"
  elif ! have apt-get || ! have dpkg-query; then
    echo "this system has no apt"
  elif [[ $(id -u) != 0 ]] && ! { have sudo && { sudo -n true 2>/dev/null || has_terminal; }; }; then
    echo "that needs root, and sudo is absent or would ask for a password"
  fi
}

apt_get() {
  local as_root=()
  if [[ $(id -u) != 0 ]]; then as_root=(sudo); fi
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=600 "$@"
}

apt_install() {
  local missing=$1 names
  say "installing with apt: $(package_names <<<"$missing")"
  # One broken source fails the update, while the others may well have all that is needed.
  apt_get update || say "apt-get update failed; going on with the package lists as they are"
  read -ra names <<<"$(package_names known <<<"$missing")"
  ((${#names[@]} == 0)) || apt_get install -y --no-install-recommends "${names[@]}"
}

# ensure_packages GROUP... installs what is missing, or says how to. Ends the script if a required
# package stays missing.
ensure_packages() {
  local missing obstacle names
  missing=$(missing_packages "$@")
  [[ -n $missing ]] || return 0
  obstacle=$(install_obstacle)
  if [[ -z $obstacle ]]; then
    obstacle="this release has no such package"
    apt_install "$missing" || obstacle="apt-get failed"
    missing=$(missing_packages "$@")
    [[ -n $missing ]] || return 0
  fi

  names=$(package_names <<<"$missing")
  say "not installed ($obstacle): $names" \
    "on Debian or Ubuntu: sudo apt-get update && sudo apt-get install $names"
  if [[ $missing == *"required "* ]]; then
    die "cannot go on without: $(grep '^required ' <<<"$missing" | package_names)"
  elif [[ $missing == *"unknown "* ]]; then
    say "going on, in case this system has them under other names"
  else
    say "going on: they are optional"
  fi
}
