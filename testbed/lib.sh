# shellcheck shell=bash
# What the testbed's scripts share: where things are kept, messages, and background processes.
# Outside native/, the scripts keep to Bash 3.2, which is what macOS has.
set -euo pipefail
# Bash would otherwise take an interrupted step for a failed one, and go on to a fallback.
trap 'exit 130' INT

TESTBED=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
REPO=$(dirname "$TESTBED")
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/evocontext-testbed
NAME=${TESTBED_NAME:-dev}
STATE=$CACHE/clusters/$NAME
LOGS=$CACHE/logs/$NAME
# For what is named machine-wide: cgroups and kind's containers.
# shellcheck disable=SC2034
UNIQUE_NAME=evocontext-$NAME-$(cksum <<<"$CACHE" | cut -d ' ' -f 1)
export TESTBED REPO TESTBED_NAME=$NAME
export OPERATOR_IMAGE=evocontext/operator:dev TRAINER_IMAGE=evocontext/trainer-sklearn:latest
export PATH=$CACHE/bin:$PATH

# The name becomes part of paths that are removed whole.
[[ $NAME =~ ^[a-z0-9][a-z0-9-]*$ ]] || {
  echo "TESTBED_NAME may hold only lower-case letters, digits and hyphens." >&2
  exit 2
}

say() { printf '%s\n' "$*" >&2; }
die() { say "$@"; exit 1; }
has() { command -v "$1" >/dev/null; }

# A script's usage is its opening comment.
usage() {
  sed -n -e 1d -e '/^#/!q' -e 's/^# \{0,1\}//p' "$0" >&2
  exit 2
}

# quietly LOG COMMAND...: show the end of a command's output only if it fails.
quietly() {
  local log=$LOGS/$1.log
  mkdir -p "$LOGS"
  "${@:2}" </dev/null >"$log" 2>&1 && return
  tail -n 15 "$log" >&2
  say "(All of it is in $log.)"
  return 1
}

# Wait until nobody else holds the named lock, and hold it until this shell ends.
lock() {
  mkdir -p "$CACHE"
  exec 9>"$CACHE/$1.lock"
  if has flock; then flock 9; fi
}

# Like `COMMAND &`, which in a script would be deaf to Ctrl-C.
in_background() { (trap 'exit 130' INT; "$@") & }

# wait_for SECONDS COMMAND...
wait_for() {
  local deadline=$((SECONDS + $1))
  until "${@:2}" &>/dev/null; do
    ((SECONDS < deadline)) || return 1
    sleep 0.2
  done
}

free_port() {
  python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'
}

# start_daemon NAME COMMAND...: run COMMAND in a process group of its own until the cluster goes down.
# The group's leader has the pid file among its arguments, so that a reused pid is never taken for it.
start_daemon() {
  local pid_file=$STATE/daemons/$1
  mkdir -p "$STATE/daemons" "$LOGS"
  (
    set -m
    nohup bash -c '"$@"; exit' "$pid_file" "${@:2}" </dev/null >"$LOGS/$1.log" 2>&1 &
    echo $! >"$pid_file"
  )
}

daemon_runs() {
  local pid_file=$STATE/daemons/$1
  [[ -s $pid_file && $(ps -ww -o args= -p "$(<"$pid_file")") == *" $pid_file "* ]]
}

stop_daemons() {
  local pid_file
  for pid_file in "$STATE"/daemons/*; do
    if daemon_runs "${pid_file##*/}"; then kill -KILL -- "-$(<"$pid_file")"; fi
  done
}
