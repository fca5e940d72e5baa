//! The host's integration tests, in one binary because linking Wasmtime is slow.

#[macro_use]
mod support;

mod access;
mod adapters;
mod brands;
mod cli;
mod cluster;
mod console;
mod dashboards;
mod data;
mod end_users;
mod engine_limits;
mod events;
mod evidence;
mod exceptions;
mod flags;
mod fuzz;
mod gateway;
mod imap;
mod isolation;
mod items;
mod jobs;
mod lifecycle;
mod logins;
mod network;
mod openapi;
mod operations;
mod outside_samples;
mod pipeline;
mod plugin_cli;
mod preview;
mod protection;
mod query;
mod reports;
mod rewriting;
mod roles;
mod route_needs;
mod route_walk;
mod sandbox;
mod security_stack;
mod senders;
mod sign_in;
mod store;
mod units;
mod unpacking;
