clarify_add_pytest(command)
