#!/bin/sh
# Starts Stratiform. Lock files hash this file, so it is the same on every machine and in every release;
# the script that knows where Python is lives outside the provider's directory.
version=${0##*_v}
here=$(cd -P "${0%/*}" && pwd)
for mirror in "$here/../../../../.." "$HOME/.terraform.d/plugins"; do
  [ -f "$mirror/.stratiform/$version" ] && exec /bin/sh "$mirror/.stratiform/$version" "$version"
done
echo "Stratiform $version is not installed on this machine. Run: stratiform install" >&2
exit 1
