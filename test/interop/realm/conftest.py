"""The `realm` fixture: one wheel's Realm, for building and running programs."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from interop import BUILD, ROOT, RSCOPE, Word, run

HERE = Path(__file__).parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "realmscope"

# A small machine, since ranks outnumber cores.
MACHINE = ("-ll:cpu", 1, "-ll:util", 0, "-ll:csize", 64, "-ll:gpu", 0, "-level", "gpu=6")


@dataclass(frozen=True)
class Realm:
    version: str

    @property
    def home(self) -> Path:
        return CACHE / f"legate-{self.version}"

    @property
    def environment(self) -> dict[str, str]:
        packages = self.home / "packages"
        libraries = (self.make("libcuda.so.1").parent, packages / "libucx/lib")
        return os.environ | {
            "LD_LIBRARY_PATH": ":".join(map(str, libraries)),
            "REALM_UCP_BOOTSTRAP_PLUGIN": "librealm_ucp_bootstrap_mpi_ompi.so",
            "UCX_NET_DEVICES": "lo",
            "UCX_TLS": "^cuda",
            "UCX_LOG_LEVEL": "error",
            "UCC_TLS": "ucp,self",
            "OMPI_MCA_pml": "ob1",
            "OMPI_MCA_osc": "^ucx",
        }

    def make(self, target: str) -> Path:
        out = Path(os.path.relpath(BUILD, ROOT)) / f"realm-{self.version}"
        settings = (f"WHEEL={self.home / 'packages/legate'}", f"OUT={out}")
        run("make", "-C", ROOT, "-f", HERE / "programs.mk", *settings, out / target)
        return (ROOT / out / target).resolve()

    def command(
        self, ranks: int, program: str, *words: Word, before: tuple[Word, ...]
    ) -> list[str]:
        """`before` stands between the launcher and the program. One rank has no network."""
        launch = (ROOT / "scripts/on-loopback", "-n", ranks) if ranks > 1 else ()
        network = ("-ll:networks", "ucx" if ranks > 1 else "none")
        return list(map(str, (*launch, *before, self.make(program), *MACHINE, *network, *words)))

    def run(
        self, ranks: int, program: str, *words: Word, before: tuple[Word, ...] = ()
    ) -> subprocess.CompletedProcess[str]:
        return run(*self.command(ranks, program, *words, before=before), env=self.environment)

    def profile(
        self, logs: Path, ranks: int, program: str, *words: Word, flags: tuple[Word, ...] = ()
    ) -> subprocess.CompletedProcess[str]:
        before = (RSCOPE, "run", "-prof:dir", logs, *flags, "--")
        return self.run(ranks, program, *words, before=before)


@pytest.fixture(scope="session", params=run(HERE / "wheels").stdout.split())
def realm(request: pytest.FixtureRequest) -> Realm:
    return Realm(request.param)
