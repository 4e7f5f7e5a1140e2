clarify_add_pytest(manual)
