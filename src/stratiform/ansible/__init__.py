"""The front end for Ansible: it writes the collection, and does the work of its modules. It never imports Ansible."""
