"""A run's record of decisions and sign-offs, a reviewer's checks, and saving it all."""
