# Set-up that the other scripts share. Source it.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
TOOLS=$ROOT/.tools

say() { printf '==> %s\n' "$*" >&2; }
die() { say "$*"; exit 1; }

# Run a command as root, asking first if that takes sudo. In CI there is nobody to ask.
as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; return; fi
    if [ -z "${CI:-}" ]; then
        local answer=
        read -rp "Run 'sudo $*'? [y/N] " answer || true
        [[ $answer = [yY]* ]] || die "Nothing was changed. Run that command as root, then start again."
    fi
    sudo "$@"
}

install_packages() {
    say "Installing with the system's package manager: $*"
    if command -v apt-get >/dev/null; then
        as_root sh -c "apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends $*" >&2
    elif command -v dnf >/dev/null; then as_root dnf install -y "${@/python3-venv/python3}" >&2
    elif command -v pacman >/dev/null; then as_root pacman -S --needed --noconfirm "${@/python3*/python}" >&2
    else die "Install $*, then start again."
    fi
}

need() { # COMMAND PACKAGE
    command -v "$1" >/dev/null || install_packages "$2"
}

bubblewrap_works() { bwrap --unshare-all --unshare-user --ro-bind / / true 2>/dev/null; }

need_bubblewrap() {
    need bwrap bubblewrap
    if ! bubblewrap_works && [ "$(cat /proc/sys/kernel/apparmor_restrict_unprivileged_userns 2>/dev/null)" = 1 ]; then
        say "AppArmor keeps bubblewrap from making user namespaces. Adding a profile for it alone."
        local profile="abi <abi/4.0>, profile bwrap $(command -v bwrap) flags=(unconfined) { userns, }"
        as_root sh -c "echo '$profile' >/etc/apparmor.d/bwrap && apparmor_parser -r /etc/apparmor.d/bwrap"
    fi
    bubblewrap_works || die "bubblewrap cannot make namespaces here. Install Docker instead."
}

need_sandbox() { docker info >/dev/null 2>&1 || need_bubblewrap; }

# Install fixit, at the lock file's versions, into .venv.
need_fixit() {
    need git git
    PATH=$PATH:$TOOLS/bin
    if ! command -v uv >/dev/null; then
        python3 -c 'import ensurepip, venv' 2>/dev/null || install_packages python3 python3-venv
        say "Installing uv into $TOOLS"
        python3 -m venv "$TOOLS"
        "$TOOLS/bin/pip" install --quiet uv >&2
    fi
    say "Installing fixit and its dependencies into $ROOT/.venv"
    uv sync --quiet --frozen --compile-bytecode --project "$ROOT"
}
