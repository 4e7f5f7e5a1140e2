clarify_add_pytest(values)
