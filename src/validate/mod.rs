//! Evidence that a rewrite is right, or the smallest case in which it is not.

#[cfg(test)]
mod analyses;
mod assumptions;
mod behaviour;
#[cfg(test)]
mod engines;
pub mod equivalence;
#[cfg(test)]
mod forms;
#[cfg(test)]
mod fuzz;
pub mod generate;
pub mod input;
#[cfg(test)]
mod loops;
mod parting;
#[cfg(test)]
pub mod properties;
pub mod prove;
mod reduce;
#[cfg(test)]
mod rules;
mod samples;
mod shrink;
pub mod trial;
