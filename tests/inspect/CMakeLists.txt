clarify_add_pytest(inspect)
