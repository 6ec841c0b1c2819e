;; inherits: javascript
;; builtin: Awaited Exclude Extract Function Iterable NonNullable Omit Parameters Partial Pick
;; builtin: Readonly ReadonlyArray Record Required ReturnType const bigint

; Decorators stand before `export`, outside the class.
(export_statement
  decorator: (_)
  declaration: [(class_declaration name: (_) @name) (abstract_class_declaration name: (_) @name)]) @class
(abstract_class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
(type_alias_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(function_signature name: (_) @name) @function
(interface_body (method_signature name: (property_identifier) @name) @method)
(class_body (method_signature name: (property_identifier) @name) @method)
(abstract_method_signature name: (property_identifier) @name) @method
(public_field_definition name: (_) @name value: [(arrow_function) (function_expression) (generator_function)]) @method
(public_field_definition "static" name: (_) @name (#match? @name "^[A-Z][A-Z0-9_]*$")) @constant

(import_require_clause source: (_) @imports.path)
(type_parameter name: (_) @local)

(extends_clause value: (_) @extends)
(extends_type_clause type: (_) @extends)
(implements_clause (_) @implements)
(nested_type_identifier) @uses
(type_identifier) @uses
