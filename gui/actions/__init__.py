"""Everything the window can do, as one table behind menus, keys, tooltips, help and the manual."""
