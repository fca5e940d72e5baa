//! The objects of a PDF.

mod crypt;
pub mod document;
mod filters;
mod objects;
pub mod syntax;
