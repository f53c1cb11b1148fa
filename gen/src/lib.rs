//! Generates attribute checking, collection and lowering code from TOML specs.
