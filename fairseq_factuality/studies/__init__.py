"""Human studies: blinded sheets to fill in, and what the filled ones show."""
