//! The engine against the oracle and against scikit-learn.
