;; self: this
;; super: super
;; builtin: System.* String.* Math.* Objects.* Boolean Byte Character Class Double Float Integer
;; builtin: Long Object Short Void var ArrayList Collection HashMap List Map Optional Set
;; builtin: StringBuilder IllegalArgumentException IllegalStateException Deprecated Override
;; builtin: SuppressWarnings Test .append .build .collect .equals .stream .toString
;; helper: Mockito fail mock spy verify when .isEqualTo .isFalse .isNull .isTrue .thenReturn

(class_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
(annotation_type_declaration name: (_) @name) @interface
(method_declaration name: (_) @name (#match? @name "^test[A-Z_]")) @test.named
(method_declaration name: (_) @name) @method
(constructor_declaration name: (_) @name) @method
(compact_constructor_declaration name: (_) @name) @method
(field_declaration
  (modifiers "static" "final") declarator: (variable_declarator name: (_) @name)) @constant
(constant_declaration declarator: (variable_declarator name: (_) @name)) @constant
(marker_annotation name: (_) @marker (#match? @marker "(^|[.])(Parameterized|Repeated)?Test$"))
(annotation name: (_) @marker (#match? @marker "(^|[.])(Parameterized|Repeated)?Test$"))

(import_declaration [(identifier) (scoped_identifier)] @imports)
(type_parameter (type_identifier) @local)
(enum_constant name: (_) @ignored)

(superclass (_) @extends)
(extends_interfaces (type_list (_) @extends))
(super_interfaces (type_list (_) @implements))
(method_invocation object: (_) @receiver name: (_) @calls)
(method_invocation !object name: (_) @calls)
(method_reference) @calls
(object_creation_expression type: [
  (type_identifier) @calls
  (scoped_type_identifier) @calls
  (generic_type [(type_identifier) (scoped_type_identifier)] @calls)])
(marker_annotation name: (_) @uses)
(annotation name: (_) @uses)
(scoped_type_identifier) @uses
(type_identifier) @uses
