(class_declaration "interface" name: (_) @name (class_body)? @body) @define.interface
(class_declaration name: (_) @name (enum_class_body) @body) @define.enum
(class_declaration name: (_) @name (class_body)? @body) @define.class
(object_declaration name: (_) @name (class_body)? @body) @define.class
(type_alias type: (_) @name) @define.alias
(function_declaration name: (_) @name (function_body)? @body) @define.function
(property_declaration (variable_declaration . (identifier) @name)) @define.variable
(class_parameter ["val" "var"] . (identifier) @name) @define.variable
(enum_entry (identifier) @name) @define.variable
[(block) (lambda_literal)] @scope

(package_header (_ (identifier) @ignore))
(parameter . (identifier) @ignore)
(identifier) @use
