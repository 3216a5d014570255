"""The detectors behind one interface, and saved models."""
