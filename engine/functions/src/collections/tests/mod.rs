mod language;
mod open;
mod properties;
mod tracking;
