//! Loads the tree of modules and the values of root variables.
