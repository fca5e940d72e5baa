//! A folder in which independent tools make and read the files of a test.

use std::{fs, process::Command, sync::LazyLock};

use tempfile::TempDir;

use crate::support::{checkout, missing_package};

pub const PYTHON: &str = "/usr/bin/python3";

pub struct Workshop(TempDir);

impl Workshop {
    /// With the files of `make_documents.py`. `None` when a tool is missing.
    pub fn new() -> Option<Self> {
        static HAS_TOOLS: LazyLock<bool> = LazyLock::new(|| {
            let check = "import docx, openpyxl; from shutil import which; \
                         assert which('qpdf') and which('pdftotext') and (which('7zz') or which('7z'))";
            Command::new(PYTHON).args(["-c", check]).output().is_ok_and(|output| output.status.success())
        });
        if !*HAS_TOOLS {
            missing_package("7zip, qpdf, poppler-utils, python3-docx or python3-openpyxl");
            return None;
        }
        let workshop = Self(tempfile::tempdir().unwrap());
        let macros = checkout().join("plugins/engines/unpack/tests/cases/files/macro.docm");
        workshop.run(PYTHON, &["-c", include_str!("make_documents.py"), ".", macros.to_str().unwrap()]);
        Some(workshop)
    }

    /// What it prints. It must succeed, which qpdf does not after a warning.
    pub fn run(&self, program: &str, arguments: &[&str]) -> String {
        let output = Command::new(program).args(arguments).current_dir(&self.0).output().unwrap();
        let [printed, errors] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        assert!(output.status.success(), "{program}: {printed}{errors}");
        printed.into_owned()
    }

    /// The words are split at spaces.
    pub fn command(&self, words: &str) -> String {
        let words: Vec<_> = words.split(' ').collect();
        self.run(words[0], &words[1..])
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    pub fn write(&self, name: &str, bytes: &[u8]) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }
}
