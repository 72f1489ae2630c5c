"""Builds and runs programs on a real Realm."""

import os
import subprocess
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from interop import BUILD, CACHE, ROOT, RSCOPE, Word, run

HERE = Path(__file__).parent

# A small machine, since ranks outnumber cores.
MACHINE = ("-ll:cpu", 1, "-ll:util", 0, "-ll:csize", 64)
NO_GPU = ("-ll:gpu", 0, "-level", "gpu=6")
NETWORK = {
    "UCX_NET_DEVICES": "lo",
    "UCX_TLS": "^cuda",
    "UCX_LOG_LEVEL": "error",
    "UCC_TLS": "ucp,self",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_osc": "^ucx",
}


@dataclass(frozen=True)
class Realm(ABC):
    version: str
    home: Path

    @property
    @abstractmethod
    def environment(self) -> dict[str, str]: ...

    @property
    @abstractmethod
    def setting(self) -> str:
        """Tells programs.mk where it is."""

    @property
    @abstractmethod
    def reader(self) -> str:
        """The version of legion_prof that reads its Legion's logs."""

    @property
    def is_static(self) -> bool:
        return isinstance(self, StaticRealm)

    def make(self, target: str) -> Path:
        out = Path(os.path.relpath(BUILD, ROOT)) / f"realm-{self.version}"
        run(
            "make", "-C", ROOT, "-f", HERE / "programs.mk", self.setting, f"OUT={out}", out / target
        )
        return (ROOT / out / target).resolve()

    def command(
        self, ranks: int, program: str, *words: Word, before: tuple[Word, ...]
    ) -> list[str]:
        """`before` stands between the launcher and the program. One rank has no network."""
        launch = (ROOT / "scripts/on-loopback", "-n", ranks) if ranks > 1 else ()
        network = ("-ll:networks", "ucx" if ranks > 1 else "none")
        machine = MACHINE if self.is_static else MACHINE + NO_GPU
        return list(map(str, (*launch, *before, self.make(program), *machine, *network, *words)))

    def run(
        self, ranks: int, program: str, *words: Word, before: tuple[Word, ...] = ()
    ) -> subprocess.CompletedProcess[str]:
        return run(*self.command(ranks, program, *words, before=before), env=self.environment)

    def profile(
        self, logs: Path, ranks: int, program: str, *words: Word, flags: tuple[Word, ...] = ()
    ) -> subprocess.CompletedProcess[str]:
        before = (RSCOPE, "run", "-prof:dir", logs, *flags, "--")
        return self.run(ranks, program, *words, before=before)


class Wheel(Realm):
    @property
    def environment(self) -> dict[str, str]:
        libraries = (self.make("libcuda.so.1").parent, self.home / "packages/libucx/lib")
        own = {
            "LD_LIBRARY_PATH": ":".join(map(str, libraries)),
            "REALM_UCP_BOOTSTRAP_PLUGIN": "librealm_ucp_bootstrap_mpi_ompi.so",
        }
        return os.environ | NETWORK | own

    @property
    def setting(self) -> str:
        return f"WHEEL={self.home / 'packages/legate'}"

    @property
    def reader(self) -> str:
        return run(HERE / "readers", env=os.environ | {"REALM_WHEELS": self.version}).stdout.strip()


class StaticRealm(Realm):
    @property
    def environment(self) -> dict[str, str]:
        plugin = self.home / "lib/realm_ucp_bootstrap_mpi.so"
        return os.environ | NETWORK | {"REALM_UCP_BOOTSTRAP_PLUGIN": str(plugin)}

    @property
    def setting(self) -> str:
        return f"STATIC_REALM={self.home}"

    @property
    def reader(self) -> str:
        return os.environ["STATIC_REALM_READER"]


def wheels() -> list[Wheel]:
    versions = run(HERE / "wheels").stdout.split()
    return [Wheel(version, CACHE / f"legate-{version}") for version in versions]


def static_realms() -> list[StaticRealm]:
    """No registry has one, so STATIC_REALM names where a Legion with UCX is installed."""
    prefix = os.environ.get("STATIC_REALM")
    return [StaticRealm("static", Path(prefix))] if prefix else []
