"""What Google offers rather than what a project holds: places, machines, disk types and public images."""
