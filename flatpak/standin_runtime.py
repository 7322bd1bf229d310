"""Makes a Flatpak runtime and SDK out of this machine's Debian packages, to build with no remote."""
import os
import platform
import re
import shutil
import subprocess
from pathlib import Path

PLATFORM, SDK, VERSION = "org.example.Standin.Platform", "org.example.Standin.Sdk", "1"

# Only what GNOME's runtime has too, so that a module missing from the manifest is missed here as well.
PLATFORM_PACKAGES = """
    bash dash coreutils libc-bin libglib2.0-bin libgtk-4-1 libadwaita-1-0 libgtksourceview-5-0 libjson-glib-1.0-0
    libdw1 libelf1 libzstd1 liblzma5 libtraceevent1 libcurl3-gnutls libsoup-3.0-0
    fonts-cantarell fonts-dejavu-core adwaita-icon-theme shared-mime-info librsvg2-common xkb-data yelp
""".split()
SDK_PACKAGES = PLATFORM_PACKAGES + """
    libgtk-4-dev libadwaita-1-dev libgtksourceview-5-dev libjson-glib-dev libdw-dev libelf-dev libzstd-dev liblzma-dev
    libtraceevent-dev libcurl4-gnutls-dev libsoup-3.0-dev libpcre2-dev gcc g++ libc6-dev binutils elfutils nasm
    make m4 autoconf automake libtool cmake meson ninja-build pkgconf
    sed grep findutils diffutils mawk gettext itstool libxml2-utils desktop-file-utils
""".split()

LEFT_OUT = re.compile(r"/usr/share/(doc|man|info|locale)/|/usr/lib/debug/")
# Made by the packages' installation scripts, so in no package's list of files.
GENERATED = ["share/glib-2.0/schemas/gschemas.compiled", "lib/*/gdk-pixbuf-2.0/*/loaders.cache", "share/mime/**/*"]


def with_dependencies(names: list[str]) -> set[str]:
    listing = subprocess.check_output(
        ["dpkg-query", "-W", "-f", "${db:Status-Status}|${Package}|${Provides}|${Depends},${Pre-Depends}\n"], text=True)
    needs: dict[str, str] = {}
    provider: dict[str, str] = {}

    def bare(name: str) -> str:
        return re.split(r"[ :]", name.strip())[0]

    for line in listing.splitlines():
        status, package, provides, depends = line.split("|", 3)
        if status not in ("not-installed", "config-files"):
            needs[package] = depends
            provider[package] = package
            for virtual in filter(None, map(bare, provides.split(","))):
                provider.setdefault(virtual, package)

    found: set[str] = set()
    pending = [provider[name] for name in names]
    while pending:
        package = pending.pop()
        if package not in found:
            found.add(package)
            for choices in needs[package].split(","):
                pending += [provider[name] for name in map(bare, choices.split("|")) if name in provider][:1]
    return found


def copy_into(root: Path, path: Path) -> None:
    # Packages still list /lib and /bin, which are links into /usr.
    path = path.parent.resolve() / path.name
    target = root / path.relative_to("/")
    is_file = path.is_symlink() or path.is_file()
    if is_file and path.is_relative_to("/usr") and not LEFT_OUT.match(str(path)) and not os.path.lexists(target):
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(path, target, follow_symlinks=False)


def lay_out(root: Path, name: str, packages: list[str]) -> None:
    listing = subprocess.check_output(["dpkg-query", "-L", *with_dependencies(packages)], text=True)
    listed = [Path(line) for line in listing.splitlines() if line.startswith("/")]
    for path in listed + [path for pattern in GENERATED for path in Path("/usr").glob(pattern)]:
        copy_into(root, path)

    usr = root / "usr"
    shutil.copytree("/etc/fonts", usr / "etc/fonts", ignore_dangling_symlinks=True)
    shutil.copy("/etc/nsswitch.conf", usr / "etc")
    shutil.copy("/sbin/ldconfig", usr / "bin")
    for link, program in ("cc", "gcc"), ("c++", "g++"), ("awk", "mawk"), ("automake", "automake-1.16"), \
            ("aclocal", "aclocal-1.16"):
        if (usr / "bin" / program).exists():
            (usr / "bin" / link).symlink_to(program)

    subprocess.check_call(["update-desktop-database", usr / "share/applications"])

    (root / "files").mkdir()
    branch = f"{platform.machine()}/{VERSION}"
    (root / "metadata").write_text(f"[Runtime]\nname={name}\nruntime={PLATFORM}/{branch}\nsdk={SDK}/{branch}\n")


def install(work: Path) -> None:
    """Installs the pair into the installation that FLATPAK_USER_DIR names, unless this file has made it there."""
    scratch = work / "runtime"
    made_by = scratch / "made-by"
    if made_by.exists() and made_by.read_bytes() == Path(__file__).read_bytes():
        return

    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    repo = scratch / "repo"
    subprocess.check_call(["ostree", "init", f"--repo={repo}", "--mode=bare-user-only"])
    for name, packages in (PLATFORM, PLATFORM_PACKAGES), (SDK, SDK_PACKAGES):
        lay_out(scratch / name, name, packages)
        subprocess.check_call(
            ["flatpak", "build-export", "--runtime", "--disable-fsync", repo, scratch / name, VERSION])
        shutil.rmtree(scratch / name)

    subprocess.check_call(
        ["flatpak", "--user", "remote-add", "--if-not-exists", "--no-gpg-verify", "standin", repo.as_uri()])
    subprocess.check_call(["flatpak", "--user", "install", "-y", "--noninteractive", "--no-related", "--reinstall",
                           "standin", f"{PLATFORM}//{VERSION}", f"{SDK}//{VERSION}"])
    shutil.copy(__file__, made_by)
