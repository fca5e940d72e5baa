//! Tests of single functions. Beside their code they would have the whole server compiled a second time.

mod capabilities;
mod outbound;
mod reading;
