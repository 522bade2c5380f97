#!/usr/bin/env bash
# Install sortbin as a service on Raspberry Pi OS or a Jetson. It is safe to run again.
#
#   sudo bash systemd/install.sh [--wheels DIR]
#
# With --wheels, packages come from that folder and not from the network. ROOT=DIR installs under another root.
set -euo pipefail

fail() { echo "Error: $*" >&2; exit 1; }

here=$(cd "$(dirname "$0")" && pwd)
root=${ROOT:-}
wheels=
if [[ $# -gt 0 ]]; then
    [[ $# == 2 && $1 == --wheels && -d $2 ]] || fail "Usage: install.sh [--wheels DIR], where DIR is a folder."
    wheels=$(cd "$2" && pwd)
fi
[[ $EUID == 0 ]] || fail "Run this with sudo."
[[ $(getconf LONG_BIT) == 64 ]] || fail "sortbin needs a 64-bit system. Write the 64-bit image to the card."

venv=$root/opt/sortbin
board=$({ tr -d '\0' <"$root/proc/device-tree/model"; } 2>/dev/null || true)
case $board in
    *"Raspberry Pi"*) kind=pi ;;
    *NVIDIA* | *Jetson*) kind=jetson ;;
    *) fail "This machine is not a Raspberry Pi or a Jetson." ;;
esac

system_packages() {
    local missing=() name
    for name in "$@"; do
        [[ $(dpkg-query -W -f '${Status}' "$name" 2>/dev/null) == *"ok installed" ]] || missing+=("$name")
    done
    [[ ${#missing[@]} -gt 0 ]] || return 0
    { apt-get update && apt-get install -y --no-install-recommends "${missing[@]}"; } ||
        fail "Could not install ${missing[*]}. Connect this board to a network once, and run this again."
}

add_line() { grep -qxF "$2" "$1" 2>/dev/null || printf '\n%s\n' "$2" >>"$1"; }

# Set `python` to one of 3.11 or newer: the system's, one carried with the wheels, or one that uv fetches.
find_python() {
    python=python3
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' && return
    [[ $kind == jetson ]] || fail "This Raspberry Pi OS is too old. Use bookworm or trixie."
    local own=$root/opt/sortbin-python archive
    python=$own/python/bin/python3
    [[ ! -x $python ]] || return 0
    rm -rf "$own.new" && mkdir -p "$own.new"
    if [[ -n $wheels ]]; then
        archive=$(find "$wheels" -maxdepth 1 -iname 'cpython-*.tar.gz' | sort | tail -n 1)
        [[ -n $archive ]] || fail "This system's Python is too old. Put a cpython-3.11*.tar.gz with the wheels."
        tar -xzf "$archive" -C "$own.new" --no-same-owner
    else
        system_packages python3-pip
        python3 -m pip install --quiet --target "$own.new/uv" uv
        "$own.new/uv/bin/uv" python install --no-bin --install-dir "$own.new/builds" 3.11
        mv "$(find "$own.new/builds" -maxdepth 1 -type d -name 'cpython-*')" "$own.new/python"
        rm -rf "$own.new/uv" "$own.new/builds"
    fi
    rm -rf "$own" && mv "$own.new" "$own"
}

install_package() {
    local source=("$here/..[$kind,web]") numpy=()
    [[ -z $wheels ]] || source=(--no-index --find-links "$wheels" "sortbin[$kind,web]")
    if [[ $kind == pi ]]; then
        # picamera2 must be the system's, to match libcamera, and it breaks under any numpy but the system's.
        "$python" -m venv --system-site-packages "$venv"
        numpy=("numpy==$("$python" -c 'import numpy; print(numpy.__version__)')")
    else
        "$python" -m venv "$venv"
    fi
    "$venv/bin/python" -m pip install --quiet "${source[@]}" "${numpy[@]}"
    # Again, in case the version number is the same and the code is not.
    "$venv/bin/python" -m pip install --quiet --force-reinstall --no-deps "${source[@]}"
    mkdir -p "$root/usr/local/bin"
    ln -sf /opt/sortbin/bin/sortbin "$root/usr/local/bin/sortbin"
}

set_up_pi() {
    local config=$root/boot/firmware/config.txt lines=(dtparam=strict_gpiod enable_uart=1)
    inbox=/boot/firmware/sortbin serial=/dev/serial0
    if [[ $board == *"Pi 5"* || $board == *"Module 5"* ]]; then
        serial=/dev/ttyAMA0
        lines+=(dtoverlay=uart0-pi5)
    fi
    # A dtparam belongs to the overlay before it, so that one is ended first.
    grep -qxF '# sortbin' "$config" || printf '\n%s' '# sortbin' '[all]' 'dtoverlay=' "${lines[@]}" '' >>"$config"
    sed -i -E 's/console=(serial0|ttyAMA0|ttyS0)[^ ]* ?//g' "$root/boot/firmware/cmdline.txt"
    mkdir -p "$root$inbox"
}

set_up_jetson() {
    inbox=/media/sortbin/sortbin serial=/dev/ttyTHS1
    mkdir -p "$root/media/sortbin" "$root/etc/udev/rules.d"
    add_line "$root/etc/fstab" \
        'LABEL=SORTBIN /media/sortbin vfat ro,utf8,nofail,x-systemd.automount,x-systemd.device-timeout=1,x-systemd.idle-timeout=1 0 0'
    echo 'SUBSYSTEM=="gpio", KERNEL=="gpiochip*", GROUP="gpio", MODE="0660"' >"$root/etc/udev/rules.d/99-sortbin.rules"
    # The camera daemon's socket is in /tmp.
    mkdir -p "$root/etc/systemd/system/sortbin.service.d"
    printf '%s\n' '[Service]' 'PrivateTmp=no' 'ReadWritePaths=/tmp' >"$root/etc/systemd/system/sortbin.service.d/jetson.conf"
    systemctl disable --now nvgetty 2>/dev/null || true # a login prompt that would hold the serial port
}

if [[ $kind == pi ]]; then
    system_packages python3-venv python3-picamera2 python3-lgpio
else
    system_packages gstreamer1.0-tools gstreamer1.0-plugins-base
fi
find_python
[[ $python != python3 ]] || system_packages python3-venv
systemctl stop sortbin 2>/dev/null || true
install_package

for group in video gpio dialout; do groupadd --force --system "$group"; done
id sortbin >/dev/null 2>&1 || useradd --system --user-group --home-dir /var/lib/sortbin --shell /usr/sbin/nologin sortbin
usermod --append --groups video,gpio,dialout sortbin
"set_up_$kind"
mkdir -p "$root/etc/default" "$root/etc/systemd/system" "$root/var/cache/sortbin" "$root/var/lib/sortbin"
[[ -e $root/etc/default/sortbin ]] ||
    printf 'SORTBIN_INBOX=%s\nSORTBIN_SERIAL=%s\n' "$inbox" "$serial" >"$root/etc/default/sortbin"
install -m 644 "$here/sortbin.service" "$root/etc/systemd/system/"
install -D -m 644 "$here/sortbin-stick.rules" "$root/etc/udev/rules.d/99-sortbin-stick.rules"
mkdir -p "$root/etc/tmpfiles.d"
echo 'd /run/sortbin-stick 0755 root root' >"$root/etc/tmpfiles.d/sortbin.conf"

echo "Compiling. On a small board this takes some minutes."
NUMBA_CACHE_DIR=$root/var/cache/sortbin "$venv/bin/sortbin" doctor --warm
chown -R sortbin:sortbin "$root/var/cache/sortbin" "$root/var/lib/sortbin"
systemctl daemon-reload
systemctl enable sortbin
sync
echo "Installed. Push a model and a rig file to the card, and restart the board."
