// The accounts that are in a coordinated group.
MATCH (u:User)
WHERE u.in_coordinated_group
RETURN u.id AS id
