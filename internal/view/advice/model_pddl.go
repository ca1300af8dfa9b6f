package advice

// WaitForPlanner is said while the formal planner searches.
const WaitForPlanner = "The planner is still searching: make the same call again to wait for it."
