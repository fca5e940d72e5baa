//! Running the real binary as an operator would.

mod config_file;
mod doctor;
mod serving;
