//! Unpacks packages from the system's apt mirror into a folder. Apt runs on private state, so it needs no root
//! and changes nothing outside `target/`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, ensure};

use crate::{paths, process};

/// Packages to unpack.
pub struct Request {
    /// The first is the one that matters; the rest help it.
    pub packages: &'static [&'static str],
    /// The oldest version of the first package that will do. Backports are tried for it too.
    pub at_least: &'static str,
    /// Whether to add the dependencies that the system lacks.
    pub dependencies: bool,
}

impl Request {
    /// Unpacks the packages into `folder`, keeping apt's state in `state`. Returns the first's name and version.
    pub fn unpack(&self, state: &Path, folder: &Path) -> Result<String> {
        let apt = Apt::open(state)?;
        let offer = apt.offer(self.packages[0], self.at_least)?;
        let archives = state.join("archives");
        paths::make_empty(&archives)?;
        paths::make(&archives.join("partial"))?;

        let verb: &[_] = if self.dependencies { &["install", "--download-only", "--reinstall"] } else { &["download"] };
        let first = offer.argument(self.packages[0]);
        process::output(apt.command("apt-get").current_dir(&archives).args(verb).arg(first).args(&self.packages[1..]))?;
        for archive in paths::entries(&archives).iter().filter(|path| is_wanted(paths::file_name(path))) {
            process::output(Command::new("dpkg-deb").arg("--extract").arg(archive).arg(folder))?;
        }
        fs::remove_dir_all(&archives)?;
        Ok(format!("the package {} {}", self.packages[0], offer.version))
    }
}

/// The folders of shared libraries among unpacked packages.
pub fn library_folders(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let folders = ["usr/lib", "lib"].map(|name| paths::entries(&folder.join(name)));
    folders.into_iter().flatten().filter(|path| paths::file_name(path).contains("-linux-gnu"))
}

/// A second C library on the search path would not match the system's dynamic linker.
fn is_wanted(archive: &str) -> bool {
    archive.ends_with(".deb") && !archive.starts_with("libc6") && !archive.starts_with("libc-")
}

struct Apt {
    configuration: PathBuf,
}

impl Apt {
    /// Fetches the package lists once a run: a mirror drops the versions that older lists name.
    fn open(state: &Path) -> Result<Self> {
        static UPDATED: AtomicBool = AtomicBool::new(false);
        ensure!(paths::is_on_path("apt-get"), "this system has no apt-get");
        let apt = Self { configuration: state.join("apt.conf") };
        if !UPDATED.load(Ordering::Relaxed) {
            paths::make(&state.join("lists/partial"))?;
            fs::write(&apt.configuration, configuration(state))?;
            apt.update(&state.join("sources"))?;
            UPDATED.store(true, Ordering::Relaxed);
        }
        Ok(apt)
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env("LC_ALL", "C").arg("--config-file").arg(&self.configuration);
        command
    }

    /// Fetches the lists of the system's sources, and then of the backports on its Debian mirror.
    fn update(&self, sources: &Path) -> Result<()> {
        paths::make_empty(sources)?;
        for file in paths::entries(Path::new("/etc/apt/sources.list.d")) {
            if let Ok(text) = fs::read(&file) {
                fs::write(sources.join(paths::file_name(&file)), text)?;
            }
        }
        self.fetch_lists();
        let format = "$(LABEL)|$(CODENAME)|$(REPO_URI)";
        let known = process::output(self.command("apt-get").args(["indextargets", "--format", format]))?;
        if let Some(line) = backports_source(&known) {
            fs::write(sources.join("xtask-backports.list"), line)?;
            self.fetch_lists();
        }
        Ok(())
    }

    /// One broken source fails the whole update, though the others may have all that we need.
    fn fetch_lists(&self) {
        if let Err(error) = process::output(self.command("apt-get").arg("update")) {
            eprintln!("xtask: going on with the package lists that could be fetched, after {error:#}");
        }
    }

    /// The newest version of a package, if it is new enough. A backport is the last resort.
    fn offer(&self, package: &str, at_least: &str) -> Result<Offer> {
        let table = process::output(self.command("apt-cache").args(["madison", package]))?;
        let new_enough = |offer: &Offer| {
            process::output(Command::new("dpkg").args(["--compare-versions", &offer.version, "ge", at_least])).is_ok()
        };
        let offers = table.lines().filter_map(Offer::parse).filter(new_enough);
        let best = offers.min_by_key(|offer| offer.backports.is_some());
        best.with_context(|| format!("apt offers no {package} of version {at_least} or later"))
    }
}

struct Offer {
    version: String,
    /// The suite that has it, if that is one of backports.
    backports: Option<String>,
}

impl Offer {
    /// Reads a row of `apt-cache madison`: `package | version | address suite/component architecture Packages`.
    fn parse(row: &str) -> Option<Self> {
        let mut cells = row.strip_suffix(" Packages")?.split('|').skip(1);
        let version = cells.next()?.trim().to_owned();
        let suite = cells.next()?.split_whitespace().nth(1)?.split('/').next()?;
        Some(Self { version, backports: suite.ends_with("-backports").then(|| suite.to_owned()) })
    }

    /// How to ask apt for it. Only by the suite's name will apt take the dependencies from backports too.
    fn argument(&self, package: &str) -> String {
        match &self.backports {
            Some(suite) => format!("{package}/{suite}"),
            None => format!("{package}={}", self.version),
        }
    }
}

/// Read after the system's own configuration, whose proxies and keys therefore still apply.
fn configuration(state: &Path) -> String {
    let state = state.display();
    format!(
        r#"Dir::State::Lists "{state}/lists";
Dir::Cache "{state}";
Dir::Cache::Archives "{state}/archives";
Dir::Etc::SourceParts "{state}/sources";
Debug::NoLocking "true";
APT::Get::Assume-Yes "true";
APT::Get::allow-downgrades "true";
APT::Get::List-Cleanup "false";
APT::Install-Recommends "false";
Acquire::Languages "none";
Acquire::Retries "2";
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
#clear Acquire::IndexTargets::deb::DEP-11;
"#
    )
}

/// The source line that adds Debian's backports, given `label|codename|address` for each list that apt has.
/// There is none if the system isn't Debian, or has them already.
fn backports_source(known: &str) -> Option<String> {
    if known.lines().any(|line| line.starts_with("Debian Backports|")) {
        return None;
    }
    let mut suites = known.lines().filter_map(|line| line.strip_prefix("Debian|")?.split_once('|'));
    let (codename, mirror) = suites.find(|(codename, _)| !codename.contains('-') && *codename != "sid")?;
    Some(format!("deb {mirror} {codename}-backports main\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const DEBIAN: &str = "Vendor|bookworm|file:/vendor/\n\
                          Debian-Security|bookworm-security|file:/security/\n\
                          Debian|bookworm-updates|file:/updates/\n\
                          Debian|bookworm|file:/main/\n";

    #[test]
    fn backports_come_from_the_main_mirror() {
        assert_eq!(backports_source(DEBIAN).unwrap(), "deb file:/main/ bookworm-backports main\n");
    }

    #[test]
    fn backports_are_not_added_twice_or_to_another_system() {
        assert_eq!(backports_source(&format!("{DEBIAN}Debian Backports|bookworm-backports|file:/main/\n")), None);
        assert_eq!(backports_source("Ubuntu|noble|file:/main/\n"), None);
    }

    #[test]
    fn a_backport_is_asked_for_by_suite() {
        let argument = |row| Offer::parse(row).map(|offer| offer.argument("mesa"));
        assert_eq!(argument("mesa | 25.0 | file:/m old-backports/main amd64 Packages").unwrap(), "mesa/old-backports");
        assert_eq!(argument("mesa | 22.3 | file:/m old/main amd64 Packages").unwrap(), "mesa=22.3");
        assert_eq!(argument("mesa | 22.3 | file:/m old/main Sources"), None);
    }

    #[test]
    fn the_c_library_is_never_unpacked() {
        assert!(!is_wanted("libc6_2.36-9_amd64.deb"));
        assert!(is_wanted("libcap2_2.66-4_amd64.deb"));
    }
}
