mod encodings;
mod environment;
mod framework;
mod network_and_time;
mod properties;
mod text;
mod yaml;
