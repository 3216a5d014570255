"""The default detector: several experts, combined on predictions they made out of fold."""
