//! What people have done. Each log needs a plan or a scope that a workspace may lack, which the connection test names.

pub mod access;
pub mod apps;
pub mod audit;
