# shellcheck shell=bash disable=SC2034
# What the native cluster's scripts agree on.

NODE_IP=10.244.0.1
NAMESPACES=(--net --pid --mount --uts --ipc --fork --kill-child --mount-proc)
PAUSE_IMAGE=localhost/pause:testbed

SYSTEM_PACKAGES=(buildah iproute2 iptables libseccomp2 mmdebstrap openssl)
# Installing these would start a service or displace the machine's own, so they are only unpacked.
UNPACKED_PACKAGES=(busybox-static containerd containernetworking-plugins runc)
UNPACKED=$CACHE/native/unpacked

export PATH=$PATH:/usr/sbin:/sbin
