"""Rust's side of the `Ecosystem` protocol."""

from pathlib import Path

from fixit.core.command import Command
from fixit.languages.folders import folders_with, is_under, text_of, top_folder
from fixit.languages.project import Project
from fixit.languages.rust.running.harness import RustHarness
from fixit.languages.rust.running.lending import find_cargo


class RustEcosystem:
    litter = ()

    def is_environment(self, folder: Path) -> bool:
        return (folder / ".rustc_info.json").exists()

    def owns(self, program: str) -> bool:
        return program in ("cargo", "rustc", "rustfmt", "rustup", "cargo-nextest")

    def is_present(self, project: Project) -> bool:
        return bool(folders_with(project.tree, "Cargo.toml"))

    def detect_command(self, project: Project, directory: str) -> Command | None:
        packages = folders_with(project.tree, "Cargo.toml")
        if not (top := top_folder(packages, directory)):
            return None
        manifest = text_of(project.tree, top, "Cargo.toml")
        # In a workspace whose root is also a package, Cargo would test that one alone.
        has_members = sum(is_under(folder, top) for folder in packages) > 1
        whole = has_members and "[workspace" in manifest and "default-members" not in manifest
        return Command(("cargo", "test", "--workspace") if whole else ("cargo", "test"), top)

    def installed(self, project: Project, command: Command) -> dict[str, str]:
        return {}

    def harness(self, project: Project, command: Command, borrow: bool) -> RustHarness:
        return RustHarness(project, command, find_cargo(project) if borrow else None)
