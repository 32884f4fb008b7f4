"""Files that hold other files: archives, messages and signature envelopes."""
