; What only the JavaScript grammar has.

(class_declaration name: (_) @name (class_heritage (_) @base)) @define.class
(class (class_heritage (_) @base)) @define.class
(field_definition property: (_) @name value: (_)? @value) @define.variable
(formal_parameters [(identifier) (object_pattern) (array_pattern)] @name @define.parameter)
(formal_parameters (assignment_pattern left: (_) @name) @define.parameter @is.optional)
(formal_parameters (rest_pattern (_) @name) @define.parameter @is.variadic)
