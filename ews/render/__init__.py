"""What reports and exports show."""
