(class_declaration name: (_) @name body: (_) @body) @define.class
(trait_declaration name: (_) @name body: (_) @body) @define.class
(interface_declaration name: (_) @name body: (_) @body) @define.interface
(enum_declaration name: (_) @name body: (_) @body) @define.enum
(function_definition name: (_) @name body: (_) @body) @define.function
(method_declaration name: (_) @name body: (_)? @body) @define.function
[(anonymous_function) (arrow_function)] @define.function
(enum_case name: (_) @name) @define.variable
(const_element . (name) @name) @define.variable
(property_declaration (property_element name: (variable_name (name) @name))) @define.variable

(variable_name (name) @ignore)
(namespace_name (name) @ignore)
(name) @use
