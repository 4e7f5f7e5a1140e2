clarify_add_pytest(cases)
