(class_declaration "enum" name: (type_identifier) @name body: (_) @body) @define.enum
(class_declaration name: (type_identifier) @name body: (_) @body) @define.class
(class_declaration name: (user_type (type_identifier) @owner .) body: (_) @body) @define.extension
(protocol_declaration name: (_) @name body: (_) @body) @define.interface
(typealias_declaration name: (type_identifier) @name) @define.alias
(function_declaration name: (simple_identifier) @name body: (_)? @body) @define.function
(protocol_function_declaration name: (simple_identifier) @name) @define.function
(init_declaration "init" @name body: (_)? @body) @define.constructor
(property_declaration name: (pattern bound_identifier: (_) @name)) @define.variable
(enum_entry name: (simple_identifier) @name) @define.variable
[(statements) (lambda_literal)] @scope

(parameter name: (simple_identifier) @ignore)
[(simple_identifier) (type_identifier)] @use
