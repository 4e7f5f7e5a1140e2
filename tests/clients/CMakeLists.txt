clarify_add_pytest(clients)
