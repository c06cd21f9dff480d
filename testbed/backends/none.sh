# shellcheck shell=bash
# No cluster: commands and servers run on this machine's loopback. Every backend defines these functions.

backend_allowed() { :; }
backend_up() { :; }
backend_runs() { :; }
backend_exec() { exec "$@"; }
backend_build() { die "There is no cluster to load $1 into."; }
backend_host() { echo 127.0.0.1; }
backend_listen_address() { echo 127.0.0.1; }
backend_publish() { :; }
backend_down() { :; }
