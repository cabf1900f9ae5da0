"""What the papers leave out: data, real learners, rollouts, workers and measuring."""
