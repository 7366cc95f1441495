"""What every seqthink server does the same way. Internal to seqthink: its modules may change in any release."""
