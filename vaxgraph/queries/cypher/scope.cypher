// Only some users, each with months of their own.
UNWIND $scope AS scope
MATCH (a:User {id: scope[0]})
WITH a, scope[1] AS months
